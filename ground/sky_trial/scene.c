#include "ground/sky_trial/scene.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "core/site/files/files.h"
#include "ground/virtual_fleet/fleet.h"
#include "sql/site/site.h"
#include "sql/site/terrain.h"

enum { USUAL_DURATION_S = 3600 };

static bool load_stored_site(const char *data, struct sim_site *site, struct error *err)
{
    char *path = text_format("%s/" DATA_FLEET_DB, data);
    bool is_stored = access(path, F_OK) == 0;
    struct db *fleet = is_stored ? db_open_fleet(path, err) : NULL;
    bool ok = !is_stored || (fleet && site_load(fleet, true, &site->given, err) &&
                             terrain_load(fleet, &site->terrain, err));

    db_close(fleet);
    free(path);
    return ok;
}

static bool copy_terrain(const struct sim_site *site, struct db *db, struct error *err)
{
    return !site->terrain.cells || terrain_store(db, &site->terrain, "copy", err);
}

static bool open_site(struct trial_scene *scene, const char *file, size_t vehicle_count,
                      struct error *err)
{
    struct site *given = &scene->site.given;
    const char *data = scene->settings.data;

    if (file ? !site_read_file((struct site_options){ .name = file }, given, err)
             : data && !load_stored_site(data, &scene->site, err)) {
        return false;
    }
    if (given->skips.count > 0) {
        json_array_append_new(scene->notes, json_sprintf("a part of the site is skipped: %s",
                                                         given->skips.items->text));
    }
    if ((file || data) && given->point_count + given->area_count == 0) {
        json_array_append_new(scene->notes,
                              json_string("the site is empty, so the built-in field is used"));
    }
    struct db *db = db_open_fleet(":memory:", err);
    bool ok = db && sim_site_store(&scene->site, db, err) && copy_terrain(&scene->site, db, err) &&
              sim_site_prepare(&scene->site, db, vehicle_count,
                               scene->settings.limits.shares_heights, err);

    db_close(db);
    return ok && (given->point_count > 0 ||
                  FAIL(err, ERROR_INVALID, "no_points",
                       "the site has no points to score; `bandada site grid` covers an area with "
                       "points"));
}

static bool read_table(struct trial_scene *scene, const char *name, const char *text, size_t length,
                       struct error *err)
{
    struct error why;

    if (!sky_table_read(&scene->table, text, length, &scene->site.given, &scene->sky, &why)) {
        return FAIL(err, why.kind, "bad_sky", "%s: %s", name, why.message);
    }
    json_array_extend(scene->notes, scene->table.notes);
    return true;
}

static bool read_table_file(struct trial_scene *scene, const char *path, struct error *err)
{
    struct buffer text = { 0 };
    bool ok = file_read(path, SKY_TABLE_MAX_BYTES, &text, err) &&
              read_table(scene, path, text.data, text.length, err);

    buffer_free(&text);
    return ok;
}

static bool load_simulated_sky(struct trial_scene *scene, struct error *err)
{
    char *path = scene->settings.data ? text_format("%s/" SKY_FILE, scene->settings.data) : NULL;
    bool ok = path && access(path, F_OK) == 0
                  ? sky_load(&scene->sky, path, err)
                  : FAIL(err, ERROR_INVALID, "no_sky",
                         "the sky \"sim\" needs the data folder of a `bandada sim`");

    free(path);
    return ok;
}

static bool find_sky(struct trial_scene *scene, const struct trial_spec *spec, const char *file,
                     struct error *err)
{
    if (file) {
        return read_table_file(scene, file, err);
    }
    if (spec->sky_text) {
        return read_table(scene, spec->sky_name, spec->sky_text, spec->sky_length, err);
    }
    if (strcmp(spec->sky_name, "sim") == 0) {
        return load_simulated_sky(scene, err);
    }
    return strcmp(spec->sky_name, "builtin") == 0 ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "sky must be \"builtin\", \"sim\", or a table as {\"name\",\"text\"}");
}

static bool open_sky(struct trial_scene *scene, const struct trial_spec *spec, const char *file,
                     struct error *err)
{
    scene->sky.seed = SIM_DEFAULT_SEED;
    if (!find_sky(scene, spec, file, err)) {
        return false;
    }
    scene->sky.start_ms = VIRTUAL_START_MS;
    scene->sky.seed = isnan(spec->seed) ? scene->sky.seed : (uint64_t)spec->seed;
    return (!spec->magnitude && !spec->unit) ||
           sky_set_magnitude(&scene->sky, spec->magnitude, spec->unit, err);
}

static bool choose_duration(struct trial_scene *scene, const struct trial_spec *spec,
                            struct error *err)
{
    double length_s = sky_length_s(&scene->sky);
    double duration_s =
        isnan(spec->duration_s) ? fmin(length_s, USUAL_DURATION_S) : spec->duration_s;

    if (duration_s > length_s) {
        return FAIL(err, ERROR_INVALID, "sky_too_short",
                    "the sky lasts for %g s, which is less than the duration of %g s", length_s,
                    duration_s);
    }
    if (duration_s < spec->scored_from_s + spec->ahead_s) {
        return FAIL(err, ERROR_INVALID, duration_s == length_s ? "sky_too_short" : "bad_field",
                    "the %s lasts for %g s, but scoring starts at %g s and looks %g s ahead",
                    duration_s == length_s ? "sky" : "trial", duration_s, spec->scored_from_s,
                    spec->ahead_s);
    }
    scene->duration_ms = llround(1000 * duration_s);
    return true;
}

bool trial_scene_open(struct trial_scene *scene, const struct trial_spec *spec,
                      const struct settings *settings, struct script_folders scripts,
                      struct trial_files files, struct error *err)
{
    *scene = (struct trial_scene){ *settings, scripts, .notes = json_array() };
    sim_settings_fit(&scene->settings, (uint32_t)spec->vehicle_count);
    return tdma_prepare(&scene->settings.schedule, 0, err) &&
           heights_check(&scene->settings.limits, &scene->settings.schedule, err) &&
           open_site(scene, files.site, spec->vehicle_count, err) &&
           open_sky(scene, spec, files.sky, err) && choose_duration(scene, spec, err);
}

void trial_scene_close(struct trial_scene *scene)
{
    sim_site_free(&scene->site);
    sky_table_release(&scene->table);
    json_decref(scene->notes);
}

struct db *trial_scene_new_db(struct trial_scene *scene, struct error *err)
{
    struct db *db = db_open_fleet(":memory:", err);

    if (db && !(site_store(db, &scene->site.given, false, &(struct site_changes){ 0 }, err) &&
                copy_terrain(&scene->site, db, err))) {
        db_close(db);
        return NULL;
    }
    return db;
}
