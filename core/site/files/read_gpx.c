/* Reads a site from GPX. Its <ele> is ignored, because that is the ground's elevation and not a
 * flying height. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/xml.h"
#include "core/site/files/feature.h"
#include "core/site/files/formats.h"
#include "core/site/files/human_numbers.h"
#include "core/site/reading/area_kinds.h"

struct gpx {
    struct site_reading *reading;
    struct feature feature;
    struct shape track;
};

static bool read_place(const struct xml_element *element, struct geo_point *place,
                       struct error *err)
{
    return (human_number_parse(xml_attribute(element, "lat"), &place->latitude_deg) &&
            human_number_parse(xml_attribute(element, "lon"), &place->longitude_deg)) ||
           SITE_FAIL(err, element->line, "a %s needs a lat and a lon in degrees", element->name);
}

/* A receiver starts a new segment after each loss of its fix, so a track's segments are one path.
 */
static bool read_track(struct gpx *gpx, const struct xml_element *element, struct error *err)
{
    struct site_reading *reading = gpx->reading;
    bool is_track = strcmp(element->name, "trk") == 0;
    struct geo_point place;

    if (is_track && element->attributes) {
        gpx->feature.line = element->line;
        if (!reading->options.areas_as) {
            site_skip(reading->site, element->line, "it is a recorded track, not a list of points");
        }
    } else if (is_track) {
        if (reading->options.areas_as) {
            area_kinds_offer_path(reading, &gpx->track, gpx->feature.name, gpx->feature.line);
        }
        feature_release(&gpx->feature);
    } else if (element->attributes && reading->options.areas_as) {
        return read_place(element, &place, err) &&
               ((place.latitude_deg == 0 && place.longitude_deg == 0) ||
                shape_add_corner(&gpx->track, place, element->line, err));
    }
    return true;
}

static bool handle(void *context, const struct xml_element *element, struct error *err)
{
    struct gpx *gpx = context;
    struct geo_point place;

    if (text_is_listed(element->name, "wpt rtept")) {
        if (!element->attributes) {
            return feature_finish(&gpx->feature, gpx->reading, err);
        }
        gpx->feature.line = element->line;
        return read_place(element, &place, err) && feature_add_point(&gpx->feature, place, 0, err);
    }
    if (text_is_listed(element->name, "trk trkpt")) {
        return read_track(gpx, element, err);
    }
    return element->attributes || strcmp(element->name, "name") != 0 ||
           !text_is_listed(element->parent, "wpt rtept trk") ||
           feature_set(&gpx->feature, element->name, element->text, err);
}

bool site_read_gpx(const char *bytes, size_t length, struct site_reading *reading,
                   struct error *err)
{
    struct gpx gpx = { .reading = reading };
    bool ok = xml_read(bytes, length, handle, &gpx, err);

    feature_release(&gpx.feature);
    free(gpx.track.corners);
    return ok;
}
