/* A plugin in plain C, written straight against the ABI. */

#include <ccsflow/plugin.h>
#include <stdio.h>

static int fail(const ccsflow_host* host, const char* why) {
  host->log(host, CCSFLOW_ERROR, why);
  return CCSFLOW_FAILED;
}

static int count(const ccsflow_host* host, const void* data) {
  (void)data;
  FILE* in = fopen(host->input(host, "text", 0), "rb");
  if (!in) return fail(host, "the input cannot be opened");
  long lines = 0;
  for (int c = 0; (c = getc(in)) != EOF;) lines += c == '\n';
  const int unreadable = ferror(in);
  fclose(in);
  if (unreadable) return fail(host, "the input cannot be read");

  FILE* out = fopen(host->output(host, "count"), "w");
  if (!out) return fail(host, "the output cannot be opened");
  fprintf(out, "%ld\n", lines);
  return fclose(out) == 0 ? CCSFLOW_OK : fail(host, "the output cannot be written");
}

static const ccsflow_input inputs[] = {{.name = "text", .help = "Any text file"}};
static const ccsflow_output outputs[] = {{"count", "lines.txt", "The number of lines"}};
static const ccsflow_stage stages[] = {{.name = "count",
                                        .help = "Count the lines of a file",
                                        .inputs = inputs,
                                        .input_count = 1,
                                        .outputs = outputs,
                                        .output_count = 1,
                                        .run = count}};

const ccsflow_plugin* ccsflow_plugin_entry(void) {
  static const ccsflow_plugin plugin = {.abi_version = CCSFLOW_ABI_VERSION,
                                        .help = "Counts lines",
                                        .stages = stages,
                                        .stage_count = 1};
  return &plugin;
}
