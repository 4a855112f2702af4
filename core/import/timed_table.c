#include "core/import/timed_table.h"

#include "core/import/flight_log.h"
#include "core/import/log_table.h"

enum { JUDGED_ROWS = 50, CLOSE_STEP_MS = 2000 };

/* A time may be in any unit, so a regular beat counts however long it seems. */
static const double REGULAR_STEP_RATIO = 1.2;

static const char *const LATITUDES[] = { "latitude", "lat", NULL };
static const char *const TIMES[] = { "time", "timestamp", "TimeUS", "datetime", "utc", NULL };
static const char *const NAMES[] = { "name", "nombre", "id", "point", "punto", NULL };

struct survey {
    size_t time_column;
    size_t row_count;
    int64_t first_ms;
    int64_t last_ms;
    int64_t longest_step_ms;
};

static size_t find_column(const struct csv_row *row, const char *const *names)
{
    for (; *names; names++) {
        for (size_t i = 0; i < row->count; i++) {
            if (log_table_after_name(row->cells[i], *names)) {
                return i;
            }
        }
    }
    return LOG_NO_COLUMN;
}

static bool is_header(void *context, const struct csv_row *row)
{
    struct survey *survey = context;

    survey->time_column = find_column(row, TIMES);
    return survey->time_column != LOG_NO_COLUMN && find_column(row, LATITUDES) != LOG_NO_COLUMN &&
           find_column(row, NAMES) == LOG_NO_COLUMN;
}

/* Stops at the first row whose time is unreadable or goes back. */
static bool survey_row(void *context, const struct csv_row *row, struct error *err)
{
    struct survey *survey = context;
    int64_t time_ms;

    if (!flight_log_read_utc(log_table_cell(row, survey->time_column), &time_ms, err) ||
        time_ms < survey->last_ms) {
        return false;
    }
    if (survey->row_count++ == 0) {
        survey->first_ms = time_ms;
    } else if (time_ms - survey->last_ms > survey->longest_step_ms) {
        survey->longest_step_ms = time_ms - survey->last_ms;
    }
    survey->last_ms = time_ms;
    return survey->row_count < JUDGED_ROWS;
}

bool timed_table_recognise(const struct recording *file)
{
    struct recording copy = *file; /* reading counts skipped bytes */
    struct survey survey = { 0 };
    struct log_table table;

    if (!log_table_find(file, is_header, &survey, &table)) {
        return false;
    }
    log_table_read(&copy, &table, survey_row, &survey, &(struct error){ 0 });

    double mean_step_ms = (double)(survey.last_ms - survey.first_ms) / (JUDGED_ROWS - 1);
    return survey.row_count == JUDGED_ROWS && mean_step_ms > 0 &&
           (double)survey.longest_step_ms <= fmax(CLOSE_STEP_MS, REGULAR_STEP_RATIO * mean_step_ms);
}
