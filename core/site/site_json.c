#include "core/site/site_json.h"

#include <stdlib.h>

#include "core/base/fields.h"
#include "core/base/memory.h"

const char *site_id_key(enum site_kind kind)
{
    static const char *const keys[] = {
        [KIND_POINT] = "pointId", [KIND_PAD] = "padId", [KIND_AREA] = "areaId"
    };

    return keys[kind];
}

static json_t *place_to_json(struct geo_point place)
{
    return json_pack("{s:f, s:f}", "latitude", place.latitude_deg, "longitude",
                     place.longitude_deg);
}

static json_t *spot_to_json(enum site_kind kind, const struct site_point *spot)
{
    return json_pack("{s:I, s:s*, s:f, s:f, s:o*, s:o*}", site_id_key(kind), (json_int_t)spot->id,
                     "name", spot->name, "latitude", spot->place.latitude_deg, "longitude",
                     spot->place.longitude_deg, "height", json_real_unless_zero(spot->height_m),
                     "heightAboveGround", json_real_unless_zero(spot->height_above_ground_m));
}

json_t *point_to_json(const struct site_point *point)
{
    return spot_to_json(KIND_POINT, point);
}

json_t *pad_to_json(const struct site_point *pad)
{
    return spot_to_json(KIND_PAD, pad);
}

json_t *area_to_json(const struct site_area *area)
{
    json_t *described =
        json_pack("{s:I, s:s*, s:s, s:o*}", "areaId", (json_int_t)area->id, "name", area->name,
                  "kind", site_kind_name(area->kind), "top", json_real_unless_zero(area->top_m));
    json_t *holes = json_array();

    if (area->radius_m) {
        json_object_update_new(described, place_to_json(area->shape.corners[0]));
        json_attach(described, "radius", json_real(area->radius_m));
    }
    FOR_EACH_RING (ring, &area->shape) {
        json_t *corners = json_array();
        for (size_t i = 0; i < ring.count; i++) {
            json_array_append_new(corners, place_to_json(ring.corners[i]));
        }
        if (ring.corners == area->shape.corners) {
            json_attach(described, "corners", json_keep_if(!area->radius_m, corners));
        } else {
            json_array_append_new(holes, corners);
        }
    }
    json_attach(described, "holes", json_keep_if(json_array_size(holes) > 0, holes));
    return described;
}

json_t *site_areas_to_json(const struct site *site)
{
    json_t *areas = json_array();

    for (size_t i = 0; i < site->area_count; i++) {
        json_array_append_new(areas, area_to_json(&site->areas[i]));
    }
    return areas;
}

json_t *site_pads_to_json(const struct site *site)
{
    json_t *pads = json_array();

    for (size_t i = 0; i < site->pad_count; i++) {
        json_array_append_new(pads, pad_to_json(&site->pads[i]));
    }
    return pads;
}

json_t *site_skips_to_json(const struct site *site)
{
    json_t *skips = json_array();

    for (size_t i = 0; i < site->skips.count; i++) {
        const struct site_remark *skip = &site->skips.items[i];
        json_array_append_new(skips, json_pack("{s:o*, s:s}", "line",
                                               json_integer_unless_zero((int64_t)skip->line),
                                               "reason", skip->text));
    }
    return skips;
}

json_t *site_notes_to_json(const struct site *site)
{
    json_t *notes = json_array();

    for (size_t i = 0; i < site->notes.count; i++) {
        json_array_append_new(notes, json_string(site->notes.items[i].text));
    }
    return notes;
}

static bool check_has_place(struct geo_point place, const char *what, struct error *err)
{
    return geo_is_valid(place) ||
           FAIL(err, ERROR_INVALID, "missing_field", "a %s needs a latitude and a longitude", what);
}

static bool add_spot(struct site *site, enum site_kind kind, json_t *described, struct error *err)
{
    struct site_point spot = { .place = GEO_NOWHERE };
    const char *name = NULL;
    json_t *ignored;
    const struct field fields[] = {
        { site_id_key(kind), .id = &spot.id },
        FIELD_PLACE(spot.place),
        { "name", .text = &name, .limit = SITE_MAX_NAME_BYTES },
        { "height", .real = &spot.height_m, .min = -SITE_MAX_HEIGHT_M, .max = SITE_MAX_HEIGHT_M },
        { "heightAboveGround", .real = &spot.height_above_ground_m, .min = -SITE_MAX_HEIGHT_M,
          .max = SITE_MAX_HEIGHT_M },
        { "last", .json = &ignored }, /* ignored, so that a client can send back what it read */
    };
    enum { FIELDS_OF_A_PAD = 3 };

    if (!fields_read(described, site_kind_name(kind), fields,
                     kind == KIND_PAD ? FIELDS_OF_A_PAD : COUNT_OF(fields), err) ||
        !check_has_place(spot.place, site_kind_name(kind), err)) {
        return false;
    }
    spot.name = (char *)name;
    return (kind == KIND_PAD ? site_add_pad : site_add_point)(site, &spot, err);
}

static bool add_ring(struct shape *shape, const json_t *corners, struct error *err)
{
    if (!json_is_array(corners)) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "corners are a list of objects with a latitude and a longitude");
    }
    for (size_t i = 0; i < json_array_size(corners); i++) {
        struct geo_point corner = GEO_NOWHERE;
        const struct field fields[] = { FIELD_PLACE(corner) };
        if (!fields_read(json_array_get(corners, i), "corner", fields, COUNT_OF(fields), err) ||
            !check_has_place(corner, "corner", err) || !shape_add_corner(shape, corner, 0, err)) {
            return false;
        }
    }
    shape_end_ring(shape);
    return true;
}

static bool add_area(struct site *site, json_t *described, struct error *err)
{
    struct site_area area = { 0 };
    struct geo_point centre = GEO_NOWHERE;
    const char *name = NULL;
    const char *kind = NULL;
    json_t *corners = NULL;
    json_t *holes = NULL;
    const struct field fields[] = {
        { "areaId", .id = &area.id },
        { "name", .text = &name, .limit = SITE_MAX_NAME_BYTES },
        { "kind", .text = &kind, .limit = SITE_MAX_NAME_BYTES },
        { "corners", .json = &corners },
        { "holes", .json = &holes },
        FIELD_PLACE(centre),
        { "radius", .real = &area.radius_m, .min = 1, .max = SITE_MAX_RADIUS_M },
        { "top", .real = &area.top_m, .min = 1, .max = SITE_MAX_HEIGHT_M },
    };
    bool ok =
        fields_read(described, "site's area", fields, COUNT_OF(fields), err) &&
        site_parse_area_kind(kind, &area.kind, err) &&
        (!geo_is_valid(centre) || shape_add_corner(&area.shape, centre, 0, err)) &&
        (!corners || area.shape.count == 0 ||
         FAIL(err, ERROR_INVALID, "bad_field", "an area has corners or a centre, not both")) &&
        (!corners || add_ring(&area.shape, corners, err)) &&
        (!holes || json_is_array(holes) || add_ring(&area.shape, holes, err));

    for (size_t i = 0; ok && i < json_array_size(holes); i++) {
        ok = add_ring(&area.shape, json_array_get(holes, i), err);
    }
    area.name = (char *)name;
    ok = ok && site_add_area(site, &area, err);
    free(area.shape.corners);
    return ok;
}

bool site_add_json(struct site *site, enum site_kind kind, json_t *described, struct error *err)
{
    return kind == KIND_AREA ? add_area(site, described, err)
                             : add_spot(site, kind, described, err);
}
