ensgen_library(report axis.cpp chart.cpp drawing.cpp estimate.cpp models.cpp page.cpp raster.cpp
               report.cpp run.cpp sobol.cpp study.cpp view.cpp wording.cpp xdmf.cpp
               PUBLIC ensgen::store
               PRIVATE Boost::headers nlohmann_json::nlohmann_json ZLIB::ZLIB)
