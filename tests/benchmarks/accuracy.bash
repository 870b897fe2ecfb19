# SNVs beside bcftools and phasing beside WhatsHap, on simulated genomes with indels, duplications,
# runs of homozygosity and a haploid chromosome.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

genotypes() { bcftools query -i "$2" -f '%CHROM %POS %ALT [%GT]\n' "$1" | sed 's#[01]|0#0/1#; s#|#/#' | sort; }
f1() {
  local right
  right=$(comm -12 <(genotypes "$@") truth.txt | wc -l)
  calculate "2 * $right / ($(genotypes "$@" | wc -l) + $(wc -l < truth.txt))" 4
}
switches() {
  whatshap compare --names truth,test --ignore-sample-name --only-snvs --tsv-pairwise pairs.tsv truth.vcf.gz "$1" &> log
  awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
    { wrong += $at["all_switches"]; pairs += $at["all_assessed_pairs"] } END { print wrong " in " pairs }' pairs.tsv
}

printf 'Group_ID\tSample_ID\tType\tPath\nG\tS\thifi\tsimulated.bam\n' > sheet.tsv
for coverage in 10 30; do
  ccsflow stage simulate.sample --contigs 3 --haploid 1 --length 700000 --coverage $coverage --seed $coverage \
    --signal calls --difficult &> log
  ccsflow run ccsmethphase --input sheet.tsv --genome simulated.fa --cf_mode count --outdir $coverage &> log
  bam=$(echo $coverage/test/bam/*.bam) ours=$(echo $coverage/test/vcf/snv_called/*.gz)
  samtools faidx simulated.fa
  genotypes truth.vcf.gz 'POS>0' > truth.txt
  bcftools mpileup -X pacbio-ccs -I -Ou -f simulated.fa "$bam" 2> log | bcftools call -mv -Oz -o peer.vcf.gz 2> log
  bcftools view -f PASS -o pass.vcf "$ours"
  whatshap phase --ignore-read-groups --reference simulated.fa -o peer.phased.vcf pass.vcf "$bam" &> log
  echo "${coverage}x: SNV F1 $(f1 "$ours" 'FILTER="PASS"'), bcftools $(f1 peer.vcf.gz 'QUAL>0') ($(f1 peer.vcf.gz 'QUAL>=20') at QUAL 20);" \
    "switch errors $(switches $coverage/test/vcf/phase_phased/*.gz), WhatsHap $(switches peer.phased.vcf);" \
    "regions on the haploid contig: $(grep -c ^sim3 $coverage/test/diff_methyl/*callDMR.txt || true)"
done
