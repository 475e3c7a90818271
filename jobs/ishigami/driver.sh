#!/bin/sh
# Reads the parameters file $1, and writes the results file $2.
exec awk '
  { value[$2] = $1 }
  END {
    x1 = value["x1"]; x2 = value["x2"]; x3 = value["x3"]
    printf "%.17g y\n", sin(x1) + 7 * sin(x2) ^ 2 + 0.1 * x3 ^ 4 * sin(x1)
  }' "$1" >"$2"
