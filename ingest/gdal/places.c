/* Converts bare pairs of coordinates. */
#include <cpl_vsi.h>
#include <math.h>

#include "ingest/gdal/conversion.h"
#include "ingest/gdal/jobs.h"

json_t *places_run(const char *path, const json_t *options, struct error *err)
{
    json_t *notes = json_array();
    json_t *degrees = json_array();
    VSILFILE *file = VSIFOpenL(path, "rb");
    struct conversion conversion;
    double pair[2];
    bool ok = conversion_start(&conversion, json_text_at(options, "crs"), NULL, notes, err);

    while (ok && file && VSIFReadL(pair, sizeof pair, 1, file) == 1) {
        ok = json_array_size(degrees) > 0 || conversion_check(&conversion, pair[0], pair[1], err);

        bool is_place = OCTTransform(conversion.transformation, 1, &pair[0], &pair[1], NULL);
        for (int i = 0; i < 2; i++) {
            json_array_append_new(degrees,
                                  is_place && isfinite(pair[i]) ? json_real(pair[i]) : json_null());
        }
    }
    return json_keep_if(ok, json_pack("{s:o, s:o}", "degrees", degrees, "notes", notes));
}
