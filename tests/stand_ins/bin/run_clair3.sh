#!/usr/bin/env bash
# Stands in for Clair3 1.0.10, on bcftools. CLAIR3_FAULT makes it fail as the real one can: exiting with 0.
set -euo pipefail
die() { echo "[ERROR] $*" >&2; exit 1; }

if [[ $1 == --version ]]; then echo "Clair3 v1.0.10"; exit; fi
declare -A option
for argument; do
  [[ $argument != *' '* ]] || die "a space in $argument"
  case $argument in
    --bam_fn=/* | --ref_fn=/* | --model_path=/* | --output=/* | --threads=[1-9]* | --platform=hifi) option[${argument%%=*}]=${argument#*=} ;;
    --include_all_ctgs) option[all]=1 ;;
    *) die "bad argument $argument" ;;
  esac
done
bam=${option[--bam_fn]} reference=${option[--ref_fn]} out=${option[--output]}
[[ -n ${option[--threads]} && -n ${option[--platform]} ]] || die "missing arguments"
[[ -e $bam.bai || -e $bam.csi ]] || die "no index of $bam"
[[ -e $reference.fai ]] || die "no index of $reference"
[[ -e ${option[--model_path]}/pileup.index && -e ${option[--model_path]}/full_alignment.index ]] || die "no model"

mkdir -p "$out"
echo "[INFO] MODEL PATH: ${option[--model_path]}" > "$out/run_clair3.log"
[[ ${CLAIR3_FAULT-} != nothing ]] || exit 0
keep='QUAL > 20'
[[ -n ${option[all]-} ]] || keep+=' && (CHROM == "chr1" || CHROM == "chr2")'
[[ ${CLAIR3_FAULT-} != no_variants ]] || keep='QUAL < 0'
bcftools mpileup -B -I -Ou -f "$reference" "$bam" | bcftools call -mv -Ou | bcftools filter -s LowQual -i "$keep" |
  bcftools view -f PASS | sed -E "/^##bcftools/d; s/^#CHROM(.*FORMAT).*/##cmdline=$RANDOM\n#CHROM\1\tSAMPLE/" |
  bgzip > "$out/merge_output.vcf.gz"
case ${CLAIR3_FAULT-} in
  crash) echo "Traceback (most recent call last):" >> "$out/run_clair3.log" ;;
  truncate) truncate -s -40 "$out/merge_output.vcf.gz" ;;
  no_variants) ;;
  *) tabix "$out/merge_output.vcf.gz" ;;
esac
