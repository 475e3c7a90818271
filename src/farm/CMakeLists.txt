ensgen_library(farm farm.cpp mailbox.cpp protocol.cpp schedule.cpp worker.cpp world.cpp
               PUBLIC ensgen::core PRIVATE MPI::MPI_CXX Threads::Threads Boost::thread)
