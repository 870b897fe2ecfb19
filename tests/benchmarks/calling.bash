# Read-level calling beside ccsmeth, on real reads that the student was not fitted to.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"
model=$DATA/models/standin-v3.ckpt

real_reads fit.bam 'NR % 4 != 0' 1
real_reads reads.bam 'NR % 4 == 0' 6
measure ccsflow stage ccsmeth.distill --reads fit.bam --model "$model"
echo "distill: $cpu CPU s, $megabytes MB"
grep -E '^(agreement|teacher)' log

measure timeout 1h ccsmeth call_mods --input reads.bam --model_file "$model" --output ccsmeth --mode denovo \
  --threads 2 --threads_call 1 --no_sort
theirs=$cpu
echo "ccsmeth 0.5.0: $cpu CPU s, $wall s, $megabytes MB"

call() {
  measure ccsflow stage ccsmeth.call_mods --reads reads.bam --model "$model" --outdir "$1" "${@:2}"
  cpgs=$(sed -n 's/^CpGs: //p' log)
  echo "$1: $cpgs CpGs, $(calculate "$cpgs / $cpu" 0) per CPU s, $(calculate "$theirs / $cpu" 2)x ccsmeth," \
    "$(calculate "$cpu / $wall" 2) cores busy, $megabytes MB; $(agreement "$1/modbam.bam" exact/modbam.bam)"
}
call exact --precision exact
call libtorch --precision exact --backend libtorch
call int8 --precision int8
call student --student model.student
grep -m 1 '^path' log

real_reads many.bam 'NR % 4 == 0' 60
for threads in 1 2; do
  measure ccsflow stage ccsmeth.call_mods --reads many.bam --model "$model" --student model.student --threads $threads
  walls[threads]=$wall
done
echo "student on ten times as many: $(calculate "10 * $cpgs / $cpu" 0) per CPU s, $(calculate "10 * $theirs / $cpu" 1)x," \
  "$megabytes MB; two threads are $(calculate "${walls[1]} / ${walls[2]}" 2)x one"
