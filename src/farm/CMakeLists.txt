ensgen_library(farm assignment.cpp checkpoint.cpp farm.cpp mailbox.cpp protocol.cpp schedule.cpp
               worker.cpp world.cpp
               PUBLIC ensgen::core PRIVATE MPI::MPI_CXX Threads::Threads Boost::thread)
