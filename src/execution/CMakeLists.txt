# Apart, so that the algorithms and the plain loop link neither MPI nor HDF5.
ensgen_library(farm_executor farm_executor.cpp progress.cpp
               PUBLIC ensgen::execution ensgen::farm ensgen::store PRIVATE nlohmann_json::nlohmann_json)
ensgen_library(execution PUBLIC ensgen::sampling Boost::headers)
target_compile_definitions(ensgen_execution PRIVATE ENSGEN_VERSION="${PROJECT_VERSION}")
