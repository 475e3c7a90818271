# Apart, so that its program loads neither PETSc nor more of MPI than HDF5 does.
ensgen_library(w1 w1.cpp PRIVATE ensgen::transport ensgen::layout nlohmann_json::nlohmann_json)
ensgen_library(commands PUBLIC ensgen::transport ensgen::results ensgen::resume ensgen::report ensgen::fem
                        PRIVATE ensgen::neural_options ${CMAKE_DL_LIBS})
