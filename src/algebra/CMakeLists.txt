ensgen_library(algebra PUBLIC ensgen::core PRIVATE LAPACK::LAPACK)
# These let the loops of simd.hpp be vectorised, and change no result of IEEE arithmetic.
target_compile_options(ensgen_algebra PUBLIC -fno-math-errno -fno-trapping-math -fopenmp-simd)
