ensgen_library(training PUBLIC ensgen::transport # first, since MKL has functions with FFTW's names
                               ensgen::execution ensgen::reduced ensgen::neural_options
                        PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(ensgen_training PRIVATE ENSGEN_NEURAL_MODULE="$<TARGET_FILE_NAME:ensgen-neural>")
