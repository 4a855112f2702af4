#include "ground/dry_run/scene.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "sql/missions/vehicles.h"
#include "sql/site/site.h"
#include "sql/site/terrain.h"

static const struct geo_point SAMPLE_PAD = { 37.0940, -2.3600 };
static const double SAMPLE_ELEVATION_M = 500;

/* North and east of the pad. The point is the first corner, and the path has the first three. */
static const struct geo_offset SAMPLE_CORNERS[] = {
    { 60, 0 }, { 160, 0 }, { 160, 80 }, { 60, 80 }
};

/* The site's first pad, or else the place where a vehicle last stood. */
static bool find_pad(struct db *fleet, const struct site *site, struct geo_point *pad,
                     struct error *err)
{
    if (!geo_is_fix(*pad) && site->pad_count > 0) {
        *pad = site->pads[0].place;
    }
    for (uint32_t id = 1; id <= FLEET_MAX_VEHICLES && !geo_is_fix(*pad); id++) {
        struct vehicle_record record = { .pad = GEO_NOWHERE };
        if (!vehicles_load(fleet, id, &record, err)) {
            return false;
        }
        *pad = record.pad;
    }
    return true;
}

static bool copy_site(struct scene *scene, const char *path, struct error *err)
{
    struct db *fleet = db_open_fleet(path, err);
    struct site site = { 0 };
    bool ok = fleet && site_load(fleet, true, &site, err) &&
              find_pad(fleet, &site, &scene->pad, err) && terrain_load(fleet, &scene->terrain, err);
    size_t pad_count = site.pad_count;

    db_close(fleet);
    scene->elevation_m = site.has_elevation ? site.elevation_m : scene->elevation_m;
    /* The pads are left out, because the one vehicle may stand on the pad of any other. */
    site.pad_count = 0;
    ok = ok && site_store(scene->db, &site, false, &(struct site_changes){ 0 }, err) &&
         (!scene->terrain.cells || terrain_store(scene->db, &scene->terrain, "copy", err));
    site.pad_count = pad_count;
    site_free(&site);
    return ok;
}

bool scene_open(struct scene *scene, const struct dry_run_spec *spec, const char *data,
                struct error *err)
{
    *scene = (struct scene){ db_open_fleet(":memory:", err), spec->pad,
                             .elevation_m = SAMPLE_ELEVATION_M };
    if (!spec->is_on_site) {
        scene->pad = geo_is_fix(scene->pad) ? scene->pad : SAMPLE_PAD;
        return scene->db;
    }
    char *path = data ? text_format("%s/" DATA_FLEET_DB, data) : NULL;
    bool ok = scene->db && (!path || access(path, F_OK) != 0 || copy_site(scene, path, err));

    free(path);
    return ok && (geo_is_fix(scene->pad) ||
                  FAIL(err, ERROR_INVALID, "no_pad",
                       "the site has no pad, and no vehicle has been heard there; give a pad, or "
                       "fly a sample"));
}

void scene_close(struct scene *scene)
{
    db_close(scene->db);
    terrain_free(&scene->terrain);
}

static json_t *sample_places(const struct scene *scene, size_t count)
{
    json_t *places = json_array();

    for (size_t i = 0; i < count; i++) {
        struct geo_point place = geo_moved(scene->pad, SAMPLE_CORNERS[i]);
        json_array_append_new(places, json_pack("{s:f, s:f}", "latitude",
                                                round(place.latitude_deg * 1e7) / 1e7, "longitude",
                                                round(place.longitude_deg * 1e7) / 1e7));
    }
    return places;
}

void scene_add_sample(const struct scene *scene, const char *sample, json_t *request)
{
    if (strcmp(sample, "area") == 0) {
        json_attach(request, "areas",
                    json_pack("[{s:s, s:o}]", "name", "Sample area", "corners",
                              sample_places(scene, COUNT_OF(SAMPLE_CORNERS))));
    } else if (strcmp(sample, "path") == 0) {
        json_attach(request, "paths", json_pack("[o]", sample_places(scene, 3)));
    } else {
        json_t *points = sample_places(scene, 1);
        json_attach(json_array_get(points, 0), "name", json_string("Sample point"));
        json_attach(request, "points", points);
    }
}
