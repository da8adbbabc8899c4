host_library(checkers . PUBLIC common)
