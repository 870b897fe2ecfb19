# Confident regions: how many planted ones stay, and how often shuffled labels give any.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

printf 'Group_ID\tSample_ID\tType\tPath\nG\tS\thifi\tsimulated.bam\n' > sheet.tsv
for difficult in false true; do
  measure ccsflow stage simulate.sample --contigs 2 --length 2500000 --signal calls --seed 42 --difficult $difficult
  measure ccsflow run ccsmethphase --input sheet.tsv --genome simulated.fa --outdir out --cf_mode count
  for set in autosomes_cf0.2 confident; do
    measure ccsflow stage simulate.score --truth_vcf truth.vcf.gz --truth_regions truth.regions.bed \
      --vcf out/test/vcf/*/*.phased.vcf.gz --regions out/test/diff_methyl/*."$set".bed
    echo "simulated 5 Mb, difficult $difficult, $set:$(tail -n 1 recovered.txt | tr -s ' ')"
  done
done

CCSFLOW_SHUFFLES=200 "$(dirname "$(command -v ccsflow)")/../test-bin/ccsflow_tests" \
  --gtest_filter='Regions.Shuffled*:Regions.MostPlanted*' | grep -E 'shuffles|planted'
