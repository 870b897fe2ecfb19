# How the workflow grows with a simulated genome, and the region caller at a human genome's size.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

printf 'Group_ID\tSample_ID\tType\tPath\nG\tS\thifi\tsimulated.bam\n' > sheet.tsv
for megabases in 5 50; do
  ccsflow stage simulate.sample --contigs 5 --length $((megabases * 200000)) --signal calls --difficult &> log
  measure ccsflow run ccsmethphase --input sheet.tsv --genome simulated.fa --outdir $megabases -w $megabases/work \
    --cleanup --batch_megabytes 256 --shard_megabases 10
  echo "$megabases Mb at 30x: $cpu CPU s, $wall s"
  ccsflow log last --json -w $megabases/work | awk -F '[":, ]+' '
    $2 == "cpu_ms" { cpu = $3 } $2 == "peak_rss" { peak = $3 }
    $2 == "step" { seconds[$3] += cpu / 1000; if (peak > peaks[$3]) peaks[$3] = peak }
    END { for (step in seconds) printf "  %s: %.1f CPU s, %d MB\n", step, seconds[step], peaks[step] / 2^20 }' | sort
  rm -r simulated.bam "$megabases"
done

# 33 million CpGs on 24 contigs, in phase sets of 5,000, with one in a hundred allele-specific.
for haplotype in 1 2; do
  awk -v haplotype=$haplotype 'BEGIN { srand(haplotype); for (i = 0; i < 33e6; i++) {
    n = i % 1375000; at = int(n / 40) * 3600 + (n % 40 < 15 ? n % 40 * 12 : n % 40 * 90)
    printf "chr%d\t%d\t0\tPS:%d\t0\t+\t0\t0\t0\t%d\t%d\n", i / 1375000, at, n / 5000, 10 + n % 11,
      (haplotype == 1 && n % 4000 < 40 ? 0 : 60) + 30 * rand() } }' > hp$haplotype.bed &
done
wait
measure ccsflow stage dmr.call --group1 hp1.bed --group2 hp2.bed
echo "regions from $(sed -n 's/^tested CpGs: //p' log) CpGs: $cpu CPU s, $megabytes MB"
rm hp?.bed
