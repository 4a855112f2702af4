#include "core/config/options.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* The codes that getopt_long returns for our options. They are above the characters that it returns
 * for mistakes. */
enum { CODE_HELP = 256, CODE_VERSION, CODE_FIRST_ROW };

enum { MAX_ROWS = 64 };

void options_refuse(const char *program, const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "%s: ", program);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry '%s --help'.\n", program);
    exit(EXIT_USAGE);
}

int program_status(bool ok, const struct error *err)
{
    if (!ok) {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, err->message);
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool within_limits(const struct option_row *row, double value)
{
    return value >= row->min && value <= row->max;
}

static void print_default(const struct option_row *row)
{
    if (row->required) {
        printf(" (required)");
    } else if (row->kind == OPTION_TEXT && *(const char **)row->target) {
        printf(" (default %s)", *(const char **)row->target);
    } else if (row->kind == OPTION_INTEGER || row->kind == OPTION_REAL) {
        double value =
            row->kind == OPTION_REAL ? *(double *)row->target : (double)*(int64_t *)row->target;
        if (within_limits(row, value)) {
            printf(" (default %.15g)", value);
        }
    }
}

static void print_help(const struct program_usage *usage)
{
    printf("Usage: %s [OPTION]... %s\n%s\n\n", usage->name,
           usage->operand_name ? usage->operand_name : "", usage->summary);
    for (size_t i = 0; i < usage->row_count; i++) {
        const struct option_row *row = &usage->rows[i];
        char *call = text_format("--%s %s", row->name, row->value_name ? row->value_name : "");
        if (strlen(call) > 24) {
            printf("  %s\n  %-24s %s", call, "", row->help);
        } else {
            printf("  %-24s %s", call, row->help);
        }
        print_default(row);
        printf("\n");
        free(call);
    }
    printf("  %-24s %s\n", "--help", "show this text");
    printf("  %-24s %s\n", "--version", "show the version");
}

size_t option_find(const struct option_row *rows, size_t count, const char *name)
{
    size_t index = 0;

    while (index < count && strcmp(rows[index].name, name) != 0) {
        index++;
    }
    return index;
}

static bool assign_switch(bool *target, const char *text, struct error *err)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text ? text : "true", words[i]) == 0) {
            *target = i % 2;
            return true;
        }
    }
    return FAIL(err, ERROR_INVALID, "bad_option", "must be true or false, not '%s'", text);
}

static void add_word(struct words *words, const char *word)
{
    words->items = memory_grow(words->items, &words->capacity, words->count + 1, sizeof word);
    words->items[words->count++] = word;
}

bool option_assign(const struct option_row *row, const char *text, struct error *err)
{
    int64_t *integer = row->target;
    double *real = row->target;

    switch (row->kind) {
    case OPTION_SWITCH:
        return assign_switch(row->target, text, err);
    case OPTION_TEXT:
        *(const char **)row->target = text;
        return (*text || FAIL(err, ERROR_INVALID, "bad_option", "cannot be empty")) &&
               (!row->check || row->check(text, err));
    case OPTION_WORDS:
        add_word(row->target, text);
        return true;
    case OPTION_INTEGER:
        if (text_to_integer(text, integer) && within_limits(row, (double)*integer)) {
            return true;
        }
        break;
    case OPTION_REAL:
        if (text_to_real(text, real) && within_limits(row, *real)) {
            return true;
        }
        break;
    }
    return FAIL(err, ERROR_INVALID, "bad_option", "takes a %s from %.16g to %.16g, not '%s'",
                row->kind == OPTION_REAL ? "number" : "whole number", row->min, row->max, text);
}

static void describe_to_getopt(const struct program_usage *usage, struct option *options)
{
    options[0] = (struct option){ "help", no_argument, NULL, CODE_HELP };
    options[1] = (struct option){ "version", no_argument, NULL, CODE_VERSION };
    for (size_t i = 0; i < usage->row_count; i++) {
        const struct option_row *row = &usage->rows[i];
        int argument = row->kind == OPTION_SWITCH ? optional_argument : required_argument;
        options[i + 2] = (struct option){ row->name, argument, NULL, CODE_FIRST_ROW + (int)i };
    }
}

/* This is a separate first pass, so that the help shows the defaults and not values set by earlier
 * flags. */
static void handle_help_and_version(const struct program_usage *usage, const struct option *options,
                                    int argc, char **argv)
{
    int code;

    optind = 0;
    while ((code = getopt_long(argc, argv, "-:", options, NULL)) != -1) {
        if (code == CODE_HELP && strcmp(argv[optind - 1], "--help") == 0) {
            print_help(usage);
            exit(EXIT_SUCCESS);
        }
        if (code == CODE_VERSION && strcmp(argv[optind - 1], "--version") == 0) {
            printf("%s %s\n", program_invocation_short_name, BANDADA_VERSION);
            exit(EXIT_SUCCESS);
        }
    }
}

/* getopt_long accepts any unique abbreviation of a name. We refuse abbreviations, because a flag
 * added later could make them ambiguous. */
static void require_whole_name(const struct program_usage *usage, const struct option_row *row,
                               char **argv)
{
    const char *typed = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    int length = (int)strcspn(typed, "=");

    if ((size_t)length != strlen("--") + strlen(row->name)) {
        options_refuse(usage->name, "unknown option %.*s; did you mean --%s?", length, typed,
                       row->name);
    }
}

void options_parse(const struct program_usage *usage, int argc, char **argv)
{
    struct option options[MAX_ROWS + 3] = { 0 }; /* with --help, --version and a terminator */
    bool given[MAX_ROWS] = { false };
    struct error err;
    int code;

    assert(usage->row_count <= MAX_ROWS);
    describe_to_getopt(usage, options);
    handle_help_and_version(usage, options, argc, argv);
    optind = 0;
    while ((code = getopt_long(argc, argv, ":", options, NULL)) != -1) {
        if (code == ':') {
            options_refuse(usage->name, "%s needs a value", argv[optind - 1]);
        }
        if (code < CODE_FIRST_ROW) {
            options_refuse(usage->name, "unknown option %s", argv[optind - 1]);
        }
        const struct option_row *row = &usage->rows[code - CODE_FIRST_ROW];
        require_whole_name(usage, row, argv);
        if (!option_assign(row, optarg, &err)) {
            options_refuse(usage->name, "--%s %s", row->name, err.message);
        }
        given[code - CODE_FIRST_ROW] = true;
    }
    if (usage->operand && optind == argc) {
        options_refuse(usage->name, "%s is required", usage->operand_name);
    }
    if (usage->operand) {
        *usage->operand = argv[optind++];
    }
    while (usage->operands && optind < argc) {
        add_word(usage->operands, argv[optind++]);
    }
    if (optind < argc) {
        options_refuse(usage->name, "unexpected argument '%s'", argv[optind]);
    }
    for (size_t i = 0; i < usage->row_count; i++) {
        if (usage->rows[i].required && !given[i]) {
            options_refuse(usage->name, "--%s is required", usage->rows[i].name);
        }
    }
}
