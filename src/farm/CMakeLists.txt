ensgen_library(farm PUBLIC ensgen::core Boost::headers MPI::MPI_CXX PRIVATE Threads::Threads Boost::thread)
