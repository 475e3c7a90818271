ensgen_library(store column_names.cpp csv_cells.cpp csv_header.cpp csv_reader.cpp ensemble_file.cpp
               files.cpp grid_reader.cpp hdf5_reader.cpp hdf5_writer.cpp journal.cpp lock.cpp
               number_style.cpp overwriting.cpp snapshots.cpp table.cpp
               PUBLIC ensgen::core PRIVATE Boost::headers HighFive::HighFive ZLIB::ZLIB)
