#include "ground/sky_trial/sky_trial.h"

#include "core/base/memory.h"
#include "ground/sky_trial/estimator.h"
#include "ground/sky_trial/flight.h"
#include "ground/sky_trial/scores.h"

/* The best constant, which is known only afterwards: the mean of the true values that are scored.
 * It uses no readings, and its error now is 1 by definition. */
static bool estimate_constant(const void *context, const struct field_query *query,
                              struct field_estimate *estimate, struct error *err)
{
    const struct scoring *scoring = context;
    size_t count = query->ahead_count * query->place_count;

    (void)err;
    estimate->values = memory_new(count, sizeof *estimate->values);
    estimate->deviations = memory_new(count, sizeof *estimate->deviations);
    for (size_t i = 0; i < count; i++) {
        estimate->values[i] = scoring->mean;
        estimate->deviations[i] = scoring->deviations[SCORES_NOW];
    }
    return true;
}

static json_t *failed_row(const struct trial_entry *entry, const char *model,
                          const struct error *why)
{
    return json_pack("{s:s, s:s, s:o}", "policy", entry->label, "model", model, "error",
                     json_from_error(why));
}

struct flown {
    const struct scoring *scoring;
    const struct trial_entry *entry;
    const struct reading_log *log;
    struct score_sheet *sheet;
};

/* Leaves the sheet blank for the next row. */
static json_t *score_row(const struct flown *flown, const char *model, scoring_estimator *estimator,
                         const void *context)
{
    const struct scoring *scoring = flown->scoring;
    int64_t gap_ms = reading_log_longest_gap_ms(flown->log, scoring->sky->start_ms,
                                                scoring->from_ms, scoring->end_ms);
    struct error why;
    json_t *scores = score_sheet_complete(flown->sheet, estimator, context, &why);

    score_sheet_release(flown->sheet);
    *flown->sheet = score_sheet_new(scoring);
    if (!scores) {
        return failed_row(flown->entry, model, &why);
    }
    json_t *row = json_pack("{s:s, s:s, s:f, s:I}", "policy", flown->entry->label, "model", model,
                            "longestGap", (double)gap_ms / 1000, "readingCount",
                            (json_int_t)flown->log->count);
    json_object_update_new(row, scores);
    return row;
}

static void try_entry(struct trial_scene *scene, const struct trial_spec *spec,
                      const struct scoring *scoring, const struct trial_entry *entry, json_t *reply)
{
    json_t *rows = json_object_get(reply, "results");
    struct reading_log log = reading_log_new(sky_magnitude(&scene->sky), sky_unit(&scene->sky));
    struct printout printout = { json_object_get(reply, "printed"), entry->label,
                                 scene->sky.start_ms, scene->sky.start_ms };
    struct score_sheet sheet = score_sheet_new(scoring);
    struct trial_field field = { .estimator = { &log, spec->models, &printout },
                                 .scorer = score_sheet_scorer(&sheet) };
    const struct flown flown = { scoring, entry, &log, &sheet };
    struct error why;

    printout_start(&printout);
    bool is_flown = trial_flight_fly(scene, spec, entry, &log, &field, &why);
    for (size_t i = 0; i < spec->model_count; i++) {
        const struct trial_estimator estimator = { &log, &spec->models[i], &printout };
        json_array_append_new(rows, is_flown ? score_row(&flown, estimator.model->name,
                                                         trial_estimator_run, &estimator)
                                             : failed_row(entry, estimator.model->name, &why));
    }
    if (is_flown) {
        json_array_append_new(rows, score_row(&flown, TRIAL_CONSTANT, estimate_constant, scoring));
    }
    printout_stop();
    trial_field_release(&field);
    score_sheet_release(&sheet);
    reading_log_release(&log);
}

static json_t *describe_trial(const struct trial_scene *scene, const struct trial_spec *spec,
                              const struct scoring *scoring)
{
    return json_pack(
        "{s:s, s:s, s:s, s:I, s:I, s:f, s:f, s:[f, f], s:f, s:[f, f], s:O, s:[], s:[]}", "sky",
        spec->sky_name, "magnitude", sky_magnitude(&scene->sky), "unit", sky_unit(&scene->sky),
        "pointCount", (json_int_t)scoring->count, "vehicles", (json_int_t)spec->vehicle_count,
        "duration", (double)scene->duration_ms / 1000, "scoredFrom", spec->scored_from_s, "aheads",
        0.0, spec->ahead_s, "mean", scoring->mean, "sds", scoring->deviations[SCORES_NOW],
        scoring->deviations[SCORES_AHEAD], "notes", scene->notes, "printed", "results");
}

json_t *sky_trial_run(struct trial_scene *scene, const struct trial_spec *spec, struct error *err)
{
    struct scoring scoring;
    bool ok = scoring_open(&scoring, scene, spec, err);

    for (size_t i = 0; ok && i < spec->entry_count; i++) {
        ok = trial_flight_check(scene, &spec->entries[i], err);
    }
    json_t *reply = ok ? describe_trial(scene, spec, &scoring) : NULL;
    for (size_t i = 0; ok && i < spec->entry_count; i++) {
        try_entry(scene, spec, &scoring, &spec->entries[i], reply);
    }
    scoring_close(&scoring);
    return reply;
}
