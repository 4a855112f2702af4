#include "core/flight/pack.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { CURVE_POINTS = 12 };

static const double CURVE_PCT[CURVE_POINTS] = { 0, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100 };

/* Typical figures for one cell. Makes differ by a few hundredths of a volt. */
static const struct {
    const char *name;
    double low_v;
    double critical_v;
    double resting_v[CURVE_POINTS];
} CHEMISTRIES[PACK_CHEMISTRY_COUNT] = {
    // clang-format off
    [PACK_LIPO] = { "LiPo", 3.4, 3.2,
        { 3.27, 3.61, 3.69, 3.73, 3.77, 3.80, 3.84, 3.87, 3.95, 4.02, 4.11, 4.20 } },
    [PACK_LIHV] = { "LiHV", 3.4, 3.2,
        { 3.27, 3.62, 3.69, 3.74, 3.78, 3.82, 3.87, 3.95, 4.04, 4.13, 4.24, 4.35 } },
    [PACK_LI_ION] = { "Li-ion", 2.9, 2.7,
        { 2.80, 3.15, 3.30, 3.45, 3.55, 3.64, 3.73, 3.82, 3.91, 4.01, 4.08, 4.20 } },
    // clang-format on
};

bool pack_parse(const char *text, struct pack *pack, struct error *err)
{
    char *rest;
    long cell_count = strtol(text, &rest, 10);

    if (cell_count >= PACK_FEWEST_CELLS && cell_count <= PACK_MOST_CELLS &&
        strncasecmp(rest, "S-", 2) == 0) {
        for (int chemistry = 0; chemistry < PACK_CHEMISTRY_COUNT; chemistry++) {
            if (strcasecmp(rest + 2, CHEMISTRIES[chemistry].name) == 0) {
                *pack = (struct pack){ (int)cell_count, (enum pack_chemistry)chemistry };
                return true;
            }
        }
    }
    return FAIL(err, ERROR_INVALID, "bad_option",
                "must be %d to %d cells and LiPo, LiHV or Li-ion, written as in 6S-LiPo",
                PACK_FEWEST_CELLS, PACK_MOST_CELLS);
}

bool pack_check_name(const char *text, struct error *err)
{
    struct pack pack;

    return pack_parse(text, &pack, err);
}

struct pack_name pack_name(struct pack pack)
{
    struct pack_name name;

    snprintf(name.text, sizeof name.text, "%dS-%s", pack.cell_count,
             CHEMISTRIES[pack.chemistry].name);
    return name;
}

bool pack_equals(struct pack one, struct pack other)
{
    return one.cell_count == other.cell_count && one.chemistry == other.chemistry;
}

bool pack_can_reach(struct pack pack, double resting_v)
{
    /* A charger may overshoot a little, on top of the monitor's error. */
    return resting_v <= pack_resting_v(pack, 100) * (1.005 + PACK_MONITOR_ERROR);
}

/* Beyond either end of the curve, the result is that of the end. */
static double interpolate(const double from[CURVE_POINTS], const double to[CURVE_POINTS], double x)
{
    if (x <= from[0]) {
        return to[0];
    }
    for (size_t i = 1; i < CURVE_POINTS; i++) {
        if (x < from[i]) {
            return to[i - 1] + (to[i] - to[i - 1]) * (x - from[i - 1]) / (from[i] - from[i - 1]);
        }
    }
    return to[CURVE_POINTS - 1];
}

double pack_resting_v(struct pack pack, double charge_pct)
{
    return pack.cell_count *
           interpolate(CURVE_PCT, CHEMISTRIES[pack.chemistry].resting_v, charge_pct);
}

double pack_charge_pct(struct pack pack, double resting_v)
{
    return interpolate(CHEMISTRIES[pack.chemistry].resting_v, CURVE_PCT,
                       resting_v / pack.cell_count);
}

double pack_low_v(struct pack pack)
{
    return pack.cell_count * CHEMISTRIES[pack.chemistry].low_v;
}

double pack_critical_v(struct pack pack)
{
    return pack.cell_count * CHEMISTRIES[pack.chemistry].critical_v;
}
