/* A program's command line as a table: one row gives a flag its parser, limits and help. */
#pragma once

#include <stddef.h>

#include "core/base/error.h"

enum { EXIT_USAGE = 2 };

enum option_kind {
    OPTION_SWITCH,  /* bool */
    OPTION_TEXT,    /* const char *, pointing into argv */
    OPTION_INTEGER, /* int64_t, from min to max */
    OPTION_REAL,    /* double, from min to max */
    OPTION_WORDS,   /* struct words, one more each time that it is given */
};

/* They point into argv. Free `items`. */
struct words {
    const char **items;
    size_t count;
    size_t capacity;
};

struct option_row {
    const char *name; /* without the dashes */
    enum option_kind kind;
    void *target;           /* holds the default, which --help shows if it is within limits */
    const char *value_name; /* "DIR"; NULL for a switch */
    const char *help;
    double min;
    double max;
    bool required;
    bool (*check)(const char *text, struct error *err); /* of text, if not NULL */
};

struct program_usage {
    const char *name; /* "bandada-ground", "bandada sim" */
    const char *summary;
    const struct option_row *rows;
    size_t row_count;
    const char *operand_name; /* of the one argument that is no option, if it takes one */
    const char **operand;
    struct words *operands; /* in place of that, if it takes any number */
};

/* Fills in the targets. Exits 0 after --help or --version, and EXIT_USAGE on a wrong call. */
void options_parse(const struct program_usage *usage, int argc, char **argv);

/* The index of the row with this name, or `count`. */
size_t option_find(const struct option_row *rows, size_t count, const char *name);

/* Sets one row's target. A switch takes NULL, or a word such as "true". The error's message follows
 * the row's name. */
bool option_assign(const struct option_row *row, const char *text, struct error *err);

/* For a wrong call that only the program can recognise. */
_Noreturn void options_refuse(const char *program, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The last word of main(): the exit status, with the cause on standard error if not `ok`. */
int program_status(bool ok, const struct error *err);

/* A row for a program's options. */
#define CLOCK_OPTION(path)                                                                         \
    {                                                                                              \
        "clock", OPTION_TEXT, &(path), "FILE", .help = "follow this simulated clock"               \
    }
