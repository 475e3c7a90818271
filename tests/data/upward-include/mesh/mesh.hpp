#include "core/matrix.hpp"
#include "fem/assembly.hpp"
