#include "ground/dry_run/spec.h"

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "core/script/files.h"

enum { STRONGEST_WIND_M_S = 15 };

static bool read_pad(json_t *given, struct geo_point *pad, struct error *err)
{
    const struct field fields[] = { FIELD_PLACE(*pad) };

    return fields_read(given, "pad", fields, COUNT_OF(fields), err) &&
           (geo_is_fix(*pad) ||
            FAIL(err, ERROR_INVALID, "bad_field", "pad needs a latitude and a longitude"));
}

static bool check_sample(const struct dry_run_spec *spec, struct error *err)
{
    if (spec->sample && spec->is_on_site) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "give either a sample, or points, paths and areas of your own");
    }
    return !spec->sample || text_is_listed(spec->sample, "point path area") ||
           FAIL(err, ERROR_INVALID, "bad_field", "sample must be point, path or area");
}

/* The simulated radio is never slow, but it keeps the fleet's slots and their budget of bytes. */
static bool check_fleet(struct dry_run_spec *spec, struct error *err)
{
    return tdma_prepare(&spec->schedule, 0, err) &&
           heights_check(&spec->limits, &spec->schedule, err);
}

bool dry_run_spec_read(json_t *body, const struct settings *settings, struct dry_run_spec *spec,
                       struct error *err)
{
    json_t *points = NULL, *paths = NULL, *areas = NULL;
    json_t *params = NULL, *dwell = NULL, *height = NULL, *pad = NULL;
    const struct field fields[] = {
        { "protocol", .text = &spec->protocol, .limit = SCRIPT_MAX_NAME },
        { "text", .text = &spec->draft, .limit = SCRIPT_MAX_BYTES },
        { "params", .json = &params },
        { "sample", .text = &spec->sample, .limit = FIELD_NAME_BYTES },
        { "points", .json = &points },
        { "paths", .json = &paths },
        { "areas", .json = &areas },
        { "dwell", .json = &dwell },
        { "height", .json = &height },
        { "pad", .json = &pad },
        { "wind", .real = &spec->wind_m_s, .max = STRONGEST_WIND_M_S },
        { "shareHeights", .flag = &spec->limits.shares_heights },
    };

    *spec = (struct dry_run_spec){ .pad = GEO_NOWHERE,
                                   .endurance_s = settings->endurance_s,
                                   .limits = settings->limits,
                                   .schedule = settings->schedule };
    if (!fields_read(body, "dry run", fields, COUNT_OF(fields), err)) {
        return false;
    }
    spec->protocol = spec->protocol ? spec->protocol : WORK_DEFAULT_PROTOCOL;
    spec->is_on_site = points || paths || areas;
    spec->request = json_pack("{s:s, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*}", "protocol",
                              spec->protocol, "params", params, "points", points, "paths", paths,
                              "areas", areas, "dwell", dwell, "height", height);
    return script_check_name(spec->protocol, err) && check_sample(spec, err) &&
           (!pad || read_pad(pad, &spec->pad, err)) && check_fleet(spec, err);
}

void dry_run_spec_release(struct dry_run_spec *spec)
{
    json_decref(spec->request);
}
