#include "ingest/gdal/projection.h"

#include <cpl_error.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static OGRSpatialReferenceH wgs84;

bool projection_prepare(struct error *err)
{
    OSRSetPROJEnableNetwork(FALSE);
    wgs84 = projection_named("EPSG:4326", err);
    return wgs84 || FAIL(err, ERROR_INTERNAL, "no_projections", "PROJ's database is missing: %s",
                         CPLGetLastErrorMsg());
}

OGRSpatialReferenceH projection_named(const char *name, struct error *err)
{
    const char *code = strncasecmp(name, "EPSG:", strlen("EPSG:")) ? "" : name + strlen("EPSG:");
    size_t digits = strspn(code, "0123456789");

    if (digits == 0 || digits > 8 || code[digits]) {
        error_set(err, ERROR_INVALID, "bad_crs",
                  "a projection is named by its EPSG code, such as EPSG:32630, not '%.40s'", name);
        return NULL;
    }
    OGRSpatialReferenceH system = OSRNewSpatialReference(NULL);
    if (OSRImportFromEPSG(system, (int)strtol(code, NULL, 10)) != OGRERR_NONE ||
        !projection_is_usable(system)) {
        error_set(err, ERROR_INVALID, "bad_crs", "EPSG:%s is not a known map projection", code);
        OSRRelease(system);
        return NULL;
    }
    OSRSetAxisMappingStrategy(system, OAMS_TRADITIONAL_GIS_ORDER);
    return system;
}

bool projection_is_usable(OGRSpatialReferenceH system)
{
    return system && (OSRIsProjected(system) || OSRIsGeographic(system));
}

OGRSpatialReferenceH projection_choose(const char *name, OGRSpatialReferenceH own,
                                       struct error *err)
{
    if (!projection_is_usable(own) && *name) {
        return projection_named(name, err);
    }
    if (!projection_is_usable(own)) {
        error_set(err, ERROR_INVALID, "crs_needed",
                  "the file does not name its projection; give it with --crs EPSG:N, or crs= over "
                  "HTTP");
        return NULL;
    }
    OGRSpatialReferenceH system = OSRClone(own);
    OSRSetAxisMappingStrategy(system, OAMS_TRADITIONAL_GIS_ORDER);
    return system;
}

OGRSpatialReferenceH projection_wgs84(void)
{
    return wgs84;
}
