#include "ground/cli/fly/sky_trial_report.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/formats/csv_cells.h"

enum { WIDEST_NAME = 40 };

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static double listed_at(const json_t *object, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(object, key), index));
}

/* Returns "" for a row that has not failed. */
static const char *fault_of(const json_t *row)
{
    return json_text_at(json_object_get(row, "error"), "message");
}

static int column_width(const json_t *rows, const char *key)
{
    size_t width = strlen(key);

    for (size_t i = 0; i < json_array_size(rows); i++) {
        size_t length = strlen(json_text_at(json_array_get(rows, i), key));
        width = length > width && length <= WIDEST_NAME ? length : width;
    }
    return (int)width;
}

static void write_heading(const json_t *reply, struct buffer *text)
{
    const json_t *notes = json_object_get(reply, "notes");

    for (size_t i = 0; i < json_array_size(notes); i++) {
        buffer_append_format(text, "note: %s\n", json_string_value(json_array_get(notes, i)));
    }
    buffer_append_format(
        text, "sky %s, at %g points, scored from %g to %g s: an error of 1 is %.3g %s\n\n",
        json_text_at(reply, "sky"), number_at(reply, "pointCount"), number_at(reply, "scoredFrom"),
        number_at(reply, "duration"), listed_at(reply, "sds", 0), json_text_at(reply, "unit"));
}

void sky_trial_report_table(const json_t *reply, struct buffer *text)
{
    const json_t *rows = json_object_get(reply, "results");
    int policy_width = column_width(rows, "policy");
    int model_width = column_width(rows, "model");
    char ahead[32];

    write_heading(reply, text);
    snprintf(ahead, sizeof ahead, "in %g s", listed_at(reply, "aheads", 1));
    buffer_append_format(text, "%-*s  %-*s %10s %9s %6s %12s %12s %9s\n", policy_width, "policy",
                         model_width, "model", "error now", ahead, "held", "within 2 sd",
                         "longest gap", "readings");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        buffer_append_format(text, "%-*s  %-*s", policy_width, json_text_at(row, "policy"),
                             model_width, json_text_at(row, "model"));
        if (json_object_get(row, "error")) {
            buffer_append_format(text, " %10s\n", "failed");
            continue;
        }
        buffer_append_format(text, " %10.3f %9.3f %6.3f %11.1f%% %10.0f s %9.0f\n",
                             number_at(row, "errorNow"), number_at(row, "errorAhead"),
                             number_at(row, "errorHeld"), 100 * number_at(row, "coverage"),
                             number_at(row, "longestGap"), number_at(row, "readingCount"));
    }
}

static void write_moment(const json_t *reply, const json_t *row, const json_t *moment,
                         struct buffer *text)
{
    static const char *const keys[] = { "errorNow", "errorAhead" };

    for (size_t i = 0; i < COUNT_OF(keys) && json_object_get(moment, keys[i]); i++) {
        double error = number_at(moment, keys[i]);
        csv_append_text(text, json_text_at(row, "policy"));
        buffer_append_text(text, ",");
        csv_append_text(text, json_text_at(row, "model"));
        buffer_append_format(text, ",%.15g,%.15g,%.15g,%.4g" CSV_END_OF_ROW,
                             number_at(moment, "time"), listed_at(reply, "aheads", i), error,
                             error * listed_at(reply, "sds", i));
    }
}

void sky_trial_report_csv(const json_t *reply, struct buffer *text)
{
    const json_t *rows = json_object_get(reply, "results");

    buffer_append_text(text, "policy,model,time,ahead,error,rmse" CSV_END_OF_ROW);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *series = json_object_get(row, "series");
        for (size_t j = 0; j < json_array_size(series); j++) {
            write_moment(reply, row, json_array_get(series, j), text);
        }
    }
}

void sky_trial_report_printed(const json_t *reply, FILE *stream)
{
    const json_t *lines = json_object_get(reply, "printed");

    for (size_t i = 0; i < json_array_size(lines); i++) {
        fprintf(stream, "%s\n", json_string_value(json_array_get(lines, i)));
    }
}

bool sky_trial_report_failures(const json_t *reply, FILE *stream)
{
    const json_t *rows = json_object_get(reply, "results");
    const char *previous = "";
    bool has_any = false;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (*fault_of(row) && strcmp(fault_of(row), previous) != 0) {
            fprintf(stream, "bandada: %s: %s\n", json_text_at(row, "policy"), fault_of(row));
            has_any = true;
        }
        previous = fault_of(row);
    }
    return has_any;
}
