ensgen_library(external black_box.cpp command.cpp dakota.cpp environment.cpp http.cpp process.cpp
               umbridge.cpp watching.cpp
               PUBLIC ensgen::core PRIVATE ensgen::store CURL::libcurl nlohmann_json::nlohmann_json)
