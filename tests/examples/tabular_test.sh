#!/usr/bin/env bash
# Runs tabular as a user would, on tables that it makes.
source "$(dirname "$0")/expect.sh"

# A fruit is ripe if it is heavy or red, and its price follows its weight.
{
  echo 'id,weight,colour,price,state'
  colours=(green yellow red)
  for ((i = 0; i < 150; i++)); do
    weight=$((i % 2 * 1000 + 1000 + i * 7 % 100)) colour=${colours[i % 3]} state=raw
    if ((weight >= 2000)) || [[ $colour == red ]]; then state=mûr; fi
    echo "fruit $i,$weight.5,$colour,$((3 * weight)).25,$state"
  done
} >clean.csv

expect 0 'accuracy 100.00% of 30 rows' tabular clean.csv --ignore price "${common[@]}"
grep -q 'leaving out id' log
printf 'input\tweight\ninput\tcolour = green\ninput\tcolour = red\ninput\tcolour = yellow\noutput\tmûr\noutput\traw\n' |
  cmp - results/tabular-columns.txt
mv results/tabular.safetensors clean.safetensors

# As a German spreadsheet saves it, it gives the same model.
{ printf '\xff\xfe' && { printf 'Obst;;;;\n;;;;\n' && tr ',.' ';,' <clean.csv; } | sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16LE; } >sheet.csv
expect 0 'accuracy 100.00%' tabular sheet.csv --ignore Price "${common[@]}"
grep -q 'passing over line 1 (a title): Obst' log
[[ ${WICK_TEST_DEVICE:-cpu} != cpu ]] || cmp clean.safetensors results/tabular.safetensors

# Prices lie around 3000 and 6000.
expect 0 'absolute error [0-9]{1,2}(\.[0-9]+)?;' tabular clean.csv --target 4 --regression "${common[@]}"
expect_resumes tabular tabular clean.csv --epochs 50

sed '5s/,[0-9.]*,/,n\/a,/' clean.csv >gap.csv
expect 1 'gap.csv: line 5, column 2 \("weight"\): the value is missing' tabular gap.csv "${common[@]}"
expect 0 'accuracy (9[0-9]|100)\.' tabular gap.csv --fill-missing "${common[@]}"
# Text that is missing, codes that are partly numbers, an empty column, and rows with no target.
awk -F, -v OFS=, 'NR == 1 { print "ticket,spare", $0; next }
  NR % 10 == 0 { $5 = NR % 20 ? "NA" : "" } NR % 50 == 3 && $2 > 2000 { $3 = "" }
  { print (NR % 4 ? 1000 + NR : "PC " NR), "", $0 }' clean.csv >holes.csv
expect 0 'accuracy (9[0-9]|100)\..* of 27 rows' tabular holes.csv --fill-missing "${common[@]}"
grep -q 'leaving out ticket, which is text' log
grep -q 'leaving out spare, which is empty' log
grep -q 'leaving out the rows with no state: 15 of 150' log
grep -q 'with 2 classes' log
expect 1 'line 10, column 7 \("state"\): the label is missing' tabular holes.csv --ignore ticket,spare,colour "${common[@]}"
sed '5s/,[0-9.]*,/,3.o,/' clean.csv >slip.csv
expect 1 '"3.o" is not a number' tabular slip.csv --fill-missing "${common[@]}"

expect 1 'no column "size"' tabular clean.csv --target size "${common[@]}"
expect 1 'Use --regression' tabular clean.csv --target price "${common[@]}"
expect 1 'absent.csv: No such file' tabular absent.csv "${common[@]}"
echo "tabular works."
