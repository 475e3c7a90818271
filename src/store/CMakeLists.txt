ensgen_library(store csv_cells.cpp csv_reader.cpp ensemble_file.cpp files.cpp grid_reader.cpp
               hdf5_reader.cpp hdf5_writer.cpp journal.cpp
               number_style.cpp snapshots.cpp table.cpp
               PUBLIC ensgen::core PRIVATE Boost::headers HighFive::HighFive ZLIB::ZLIB)
