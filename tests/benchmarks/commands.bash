# Every command's elapsed time, beside a small run and beside one of 200 samples.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

show() {
  measure ccsflow "$@"
  echo "  ${*:1:2}: $wall s, $megabytes MB"
}

for command in --version plugins doctor assets completion 'new-plugin probe' 'run ccsmethphase --help'; do
  # shellcheck disable=SC2086
  show $command
done

measure ccsflow stage simulate.sample --length 50000 --coverage 15 --signal calls
for samples in 1 200; do
  echo "$samples samples"
  {
    printf 'Group_ID\tSample_ID\tType\tPath\n'
    for ((i = 1; i <= samples; i++)); do
      samtools view -b -s "$i.9" -o "$i.bam" simulated.bam
      printf 'G\tS%d\thifi\t%d.bam\n' "$i" "$i"
    done
  } > sheet.tsv
  run=(ccsmethphase --input sheet.tsv --genome simulated.fa --imprinted_regions truth.imprinted.tsv --outdir "$samples")
  show plan "${run[@]}"
  show run "${run[@]}"
  echo "  and again, with nothing to do:"
  show run "${run[@]}"
  show plan "${run[@]}"
  show doctor "${run[@]}"
  show log last
  show lineage "$samples/test/report.html"
  show clean
  echo "  the report: $(stat -c %s "$samples/test/report.html") bytes"
done
