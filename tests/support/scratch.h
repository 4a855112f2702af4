/* A temporary folder for a test's files. */
#pragma once

struct scratch {
    char folder[64];
};

struct scratch scratch_new(void);
void scratch_remove(const struct scratch *scratch);

/* The path of `name` inside it; the caller frees it. */
char *scratch_path(const struct scratch *scratch, const char *name);

/* Creates the folders on the way. */
void scratch_write(const struct scratch *scratch, const char *name, const char *text);
