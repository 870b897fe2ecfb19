# The scheduler's overhead beside Snakemake's, and how planning grows.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

cat > Snakefile <<'END'
rule all:
    input: expand("out/{n}.txt", n=range(1000))
rule one:
    output: "out/{n}.txt"
    shell: "echo {wildcards.n} > {output}"
END
cat > flow.toml <<'END'
tables.t = { from = "rows.tsv", columns.n = "integer" }
[steps.one]
each = "t"
out.text = "o.txt"
run = "echo {t.n} > {out.text}"
END
(echo n; seq 1000) > rows.tsv

for case in "1,000 trivial tasks" "nothing to do" "nothing to do" "nothing to do"; do
  measure snakemake --cores "$(nproc)" --quiet
  theirs=$wall
  sync
  measure ccsflow run flow.toml
  echo "$case: Snakemake $(snakemake --version) $theirs s, ccsflow $wall s: $(calculate "$theirs / $wall" 1)x"
done

cat >> flow.toml <<'END'
[steps.every]
each = "t"
out.text = "o.txt"
run = "cat {steps.one.text} | grep -c {t.n} > {out.text}"
END
for tasks in 25000 50000 100000; do
  (echo n; seq $((tasks / 2))) > rows.tsv
  measure ccsflow plan flow.toml
  echo "planning $tasks tasks, half of which each read all of the other half: $wall s, $megabytes MB"
done
