host_library(controls . PUBLIC checkers)
ship_folder(data controls)
