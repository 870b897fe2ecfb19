/* The ccsflow plugin ABI. A plugin is a shared library NAME.so that exports ccsflow_plugin_entry.
 * Strings are UTF-8. Those that a plugin declares must live as long as the library, those that the
 * host returns live until the stage returns, and those passed to the host are copied. */
#ifndef CCSFLOW_PLUGIN_H
#define CCSFLOW_PLUGIN_H

/* NOLINTBEGIN(modernize-*) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host loads plugins of its own version and of every earlier one. */
#define CCSFLOW_ABI_VERSION 2
#define CCSFLOW_EXPORT __attribute__((visibility("default")))

enum { CCSFLOW_STRING, CCSFLOW_INTEGER, CCSFLOW_NUMBER, CCSFLOW_BOOLEAN };

/* The host checks a value against its declaration before the stage starts. */
typedef struct ccsflow_parameter {
  const char* name;
  uint32_t type;
  const char* default_value; /* NULL makes the parameter required */
  const char* help;
  const char* choices; /* "a|b|c", or NULL */
  const char* minimum; /* inclusive, or NULL */
  const char* maximum;
} ccsflow_parameter;

enum { CCSFLOW_OPTIONAL = 1, CCSFLOW_LIST = 2 };

typedef struct ccsflow_input {
  const char* name;
  const char* help;
  uint32_t flags;
  const char* default_asset; /* the asset used when no file is given, or NULL */
  const char* default_when;  /* "parameter=value" limits that default, or NULL */
} ccsflow_input;

/* A file or folder that the stage must make. Files named like it plus a suffix, such as an index,
 * travel with it. "{parameter}" in file_name stands for that parameter's value. */
typedef struct ccsflow_output {
  const char* name;
  const char* file_name;
  const char* help;
} ccsflow_output;

enum {
  CCSFLOW_LOG,  /* goes to the task's log */
  CCSFLOW_NOTE, /* is also shown to the user and kept with the result */
  CCSFLOW_ERROR /* says why the stage is about to fail */
};

enum { CCSFLOW_OK, CCSFLOW_FAILED, CCSFLOW_REFUSED /* bad input */, CCSFLOW_OUT_OF_MEMORY };

/* Every function may be called from any thread. Fields are only ever added at the end, so check
 * `size` before using one that is newer than this ABI version. */
typedef struct ccsflow_host ccsflow_host;
struct ccsflow_host {
  size_t size;
  void* context;
  uint32_t threads;
  uint64_t memory;     /* bytes granted, or 0 when the step names no amount */
  const char* scratch; /* an empty folder, deleted afterwards */

  /* A path for a folder, which may not exist yet, that outlives a failed or killed attempt and is
   * deleted when the task succeeds. A long stage saves its progress there, by atomic renames. */
  const char* checkpoints;

  /* These three return NULL for an unknown name or an index past the end. */
  const char* (*parameter)(const ccsflow_host*, const char* name);
  const char* (*input)(const ccsflow_host*, const char* name, size_t index);
  const char* (*output)(const ccsflow_host*, const char* name);

  void (*log)(const ccsflow_host*, uint32_t level, const char* text);
  /* `count` items of `unit` are done, which is `fraction` (0 to 1) of the work. */
  void (*progress)(const ccsflow_host*, double fraction, uint64_t count, const char* unit);
  void (*metric)(const ccsflow_host*, const char* name, const char* value);

  /* Starts a declared tool, or as "TOOL:PROGRAM" another program in that tool's environment, with a
   * NULL-terminated argument list. A descriptor of -1 means no input, or output to the log. Returns
   * a handle, or -1 after logging the error. */
  int64_t (*start_tool)(const ccsflow_host*, const char* tool, const char* const* arguments,
                        int stdin_fd, int stdout_fd);
  /* Returns the tool's exit status, or 128 plus the signal that ended it. */
  int (*wait_tool)(const ccsflow_host*, int64_t handle);
};

/* This layout is frozen: whatever else a stage declares is an extension. */
typedef struct ccsflow_stage {
  /* "STAGE" is known as "NAME.STAGE". A name with a dot, "PREFIX.STAGE", stands as it is. */
  const char* name;
  const char* help;
  const ccsflow_input* inputs;
  size_t input_count;
  const ccsflow_parameter* parameters;
  size_t parameter_count;
  const ccsflow_output* outputs;
  size_t output_count;
  const char* const* tools;
  size_t tool_count;
  /* Called once, in a process of its own. Outputs must not depend on paths, dates or threads. */
  int (*run)(const ccsflow_host*, const void* data);
  const void* data;
} ccsflow_stage;

/* The extension that is a stage's sentence for a report's methods, as a string. "{TOOL}" in it
 * stands for the version of one of the stage's tools. */
#define CCSFLOW_METHODS "ccsflow.methods/1"

typedef struct ccsflow_plugin {
  uint32_t abi_version;
  const char* help;
  const ccsflow_stage* stages;
  size_t stage_count;
  /* Since version 2, and may be NULL. Returns what `stage` declares for the extension `id`, or NULL
   * if it has nothing or does not know the id. */
  const void* (*get_extension)(const ccsflow_stage* stage, const char* id);
} ccsflow_plugin;

CCSFLOW_EXPORT const ccsflow_plugin* ccsflow_plugin_entry(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
