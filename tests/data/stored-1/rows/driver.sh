echo >>"$(dirname "$0")/calls"
awk 'NR == 2 { print $1 }' "$1" >"$2"
[ -e "$(dirname "$0")/mended" ] || ! grep -q 8.75 "$1"
