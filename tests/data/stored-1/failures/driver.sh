echo >>"$(dirname "$0")/calls"
awk 'NR == 2 { if ($1 > 0.8) exit 1; print $1 * $1 }' "$1" >"$2"
