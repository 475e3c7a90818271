ensgen_library(farm PUBLIC ensgen::core MPI::MPI_CXX PRIVATE Threads::Threads Boost::thread)
