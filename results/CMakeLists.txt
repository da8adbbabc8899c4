host_library(results . PUBLIC controls)
