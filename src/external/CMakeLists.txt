ensgen_library(external PUBLIC ensgen::core PRIVATE ensgen::store CURL::libcurl nlohmann_json::nlohmann_json)
