# Rscript call_dss.R FOLDER THREADS SPAN P MIN_LENGTH MIN_CPGS MERGE_DISTANCE MIN_SIGNIFICANT
#
# Tests FOLDER/group1*.tsv against group2*.tsv, and writes the significant sites to sites.tsv and the
# regions to regions.tsv, without headings. The plugin has moved phase sets and contigs so far apart
# that nothing is smoothed or joined between them, and it moves the results back.

suppressPackageStartupMessages(library(DSS))

arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
setting <- setNames(as.numeric(arguments[-1]),
                    c("threads", "span", "p", "length", "cpgs", "merge", "significant"))

groups <- lapply(c("group1*.tsv", "group2*.tsv"), Sys.glob)
samples <- unlist(groups)
counts <- lapply(samples, read.delim, header = FALSE,
                 col.names = c("chr", "pos", "N", "X"),
                 colClasses = c("character", "integer", "integer", "integer"))
tests <- DMLtest(makeBSseqData(counts, samples), groups[[1]], groups[[2]], smoothing = TRUE,
                 smoothing.span = setting[["span"]], ncores = setting[["threads"]])
sites <- tests[which(tests$pval < setting[["p"]]), ]
regions <- if (nrow(sites) > 0) {
  callDMR(tests, delta = 0, p.threshold = setting[["p"]], minlen = setting[["length"]],
          minCG = setting[["cpgs"]], dis.merge = setting[["merge"]],
          pct.sig = setting[["significant"]])
}

save_columns <- function(table, columns, file) {
  file.create(file)
  if (NROW(table) == 0) return(invisible())
  write.table(table[columns], file, sep = "\t", quote = FALSE, row.names = FALSE, col.names = FALSE)
}
save_columns(sites, c("chr", "pos", "mu1", "mu2", "phi1", "phi2", "diff.se", "pval", "fdr"), "sites.tsv")
save_columns(regions, c("chr", "start", "end", "nCG", "meanMethy1", "meanMethy2", "areaStat"), "regions.tsv")
