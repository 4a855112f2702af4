#include "core/telemetry/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum { MAX_UNIT_BYTES = 64 };

enum quantity { POWER_PER_AREA, TEMPERATURE, SPEED, PRESSURE, ANGLE, PERCENTAGE };

/* The spellings are in lower case, as `simplify` leaves them. No unit is here that differs from
 * another likely unit only by case, as mW does from MW. */
static const struct unit {
    const char *spellings;
    enum quantity quantity;
    struct unit_conversion to_base;
} UNITS[] = {
    { "w/m2 wm-2", POWER_PER_AREA, { 1, 0 } },
    { "kw/m2 kwm-2", POWER_PER_AREA, { 1000, 0 } },
    { "mw/cm2 mwcm-2", POWER_PER_AREA, { 10, 0 } },
    { "degc c celsius", TEMPERATURE, { 1, 0 } },
    { "k kelvin", TEMPERATURE, { 1, -273.15 } },
    { "degf f fahrenheit", TEMPERATURE, { 5.0 / 9, -160.0 / 9 } },
    { "m/s ms-1 mps", SPEED, { 1, 0 } },
    { "km/h kmh-1 kmh kph", SPEED, { 1 / 3.6, 0 } },
    { "kt kts kn knot knots", SPEED, { 1852.0 / 3600, 0 } },
    { "mph mi/h", SPEED, { 0.44704, 0 } },
    { "pa", PRESSURE, { 1, 0 } },
    { "hpa mbar mb", PRESSURE, { 100, 0 } },
    { "kpa", PRESSURE, { 1000, 0 } },
    { "bar", PRESSURE, { 100000, 0 } },
    { "deg degree degrees", ANGLE, { 1, 0 } },
    { "rad radian radians", ANGLE, { 180 / M_PI, 0 } },
    { "% percent %rh", PERCENTAGE, { 1, 0 } },
};

static const struct sign {
    const char *written;
    const char *simple;
} SIGNS[] = {
    { " ", "" },    { "^", "" },     { "*", "" },  { "·", "" },  { ".", "" },  { "_", "" },
    { "¹", "1" },   { "²", "2" },    { "³", "3" }, { "⁻", "-" }, { "−", "-" }, { "°", "deg" },
    { "º", "deg" }, { "℃", "degC" }, { "µ", "u" }, { "μ", "u" },
};

/* Takes out the differences of typography. Returns false if the result does not fit. */
static bool simplify(const char *unit, char simple[MAX_UNIT_BYTES])
{
    size_t length = 0;

    while (*unit) {
        const struct sign *sign = SIGNS;
        while (sign < SIGNS + COUNT_OF(SIGNS) &&
               strncmp(unit, sign->written, strlen(sign->written)) != 0) {
            sign++;
        }
        bool is_sign = sign < SIGNS + COUNT_OF(SIGNS);
        size_t added = is_sign ? strlen(sign->simple) : 1;
        if (length + added >= MAX_UNIT_BYTES) {
            return false;
        }
        memcpy(simple + length, is_sign ? sign->simple : unit, added);
        length += added;
        unit += is_sign ? strlen(sign->written) : 1;
    }
    simple[length] = '\0';
    return true;
}

static const struct unit *find_unit(char *simple)
{
    for (char *letter = simple; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    for (size_t i = 0; *simple && i < COUNT_OF(UNITS); i++) {
        if (text_is_listed(simple, UNITS[i].spellings)) {
            return &UNITS[i];
        }
    }
    return NULL;
}

bool units_find_conversion(const char *from, const char *to, struct unit_conversion *conversion)
{
    char simple_from[MAX_UNIT_BYTES];
    char simple_to[MAX_UNIT_BYTES];

    *conversion = (struct unit_conversion){ .scale = 1 };
    if (!simplify(from, simple_from) || !simplify(to, simple_to)) {
        return strcmp(from, to) == 0;
    }
    if (strcmp(simple_from, simple_to) == 0) {
        return true;
    }
    const struct unit *source = find_unit(simple_from);
    const struct unit *target = find_unit(simple_to);
    if (!source || !target || source->quantity != target->quantity) {
        return false;
    }
    conversion->scale = source->to_base.scale / target->to_base.scale;
    conversion->offset = (source->to_base.offset - target->to_base.offset) / target->to_base.scale;
    return true;
}
