/* Parses a program's command line from a table. Each row gives one flag its type, limits and help
 * text. */
#pragma once

#include <stddef.h>

#include "core/base/error.h"

enum { EXIT_USAGE = 2 };

enum option_kind {
    OPTION_SWITCH,  /* bool */
    OPTION_TEXT,    /* const char *, pointing into argv */
    OPTION_INTEGER, /* int64_t, from min to max */
    OPTION_REAL,    /* double, from min to max */
    OPTION_WORDS,   /* struct words; the flag can be repeated */
};

/* The items point into argv. The caller frees `items`. */
struct words {
    const char **items;
    size_t count;
    size_t capacity;
};

struct option_row {
    const char *name; /* without the dashes */
    enum option_kind kind;
    void *target;           /* holds the default; --help shows it if it is within the limits */
    const char *value_name; /* "DIR"; NULL for a switch */
    const char *help;
    double min;
    double max;
    bool required;
    bool (*check)(const char *text, struct error *err); /* optional, for OPTION_TEXT */
    bool is_list; /* a settings file may set it again, which adds to the text after a space */
};

struct program_usage {
    const char *name; /* "bandada-ground", "bandada sim" */
    const char *summary;
    const struct option_row *rows;
    size_t row_count;
    const char *operand_name; /* names the positional argument, if there is one */
    const char **operand;
    struct words *operands; /* instead of `operand`, for any number of positional arguments */
};

/* Fills in the rows' targets. Exits with 0 after --help or --version, and with EXIT_USAGE after a
 * usage error. */
void options_parse(const struct program_usage *usage, int argc, char **argv);

/* Returns the index of the row with this name, or `count` if there is none. */
size_t option_find(const struct option_row *rows, size_t count, const char *name);

/* Sets one row's target. A switch takes NULL, or a word such as "true". The error's message has no
 * subject, so that the caller can put the option's name before it. */
bool option_assign(const struct option_row *row, const char *text, struct error *err);

/* Prints a usage error that the table cannot detect, and exits with EXIT_USAGE. */
_Noreturn void options_refuse(const char *program, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns the exit status for main(). Unless `ok`, it first prints the error on standard error. */
int program_status(bool ok, const struct error *err);

/* A row for the option table of a program that can follow a simulated clock. */
#define CLOCK_OPTION(path)                                                                         \
    {                                                                                              \
        "clock", OPTION_TEXT, &(path), "FILE", .help = "follow this simulated clock"               \
    }
