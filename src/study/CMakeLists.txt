ensgen_library(study PUBLIC ensgen::estimate PRIVATE ensgen::mesh)
