/* cJSON gives each node and each string a malloc of its own. */
#include "json_fields.dc.h"
#include "reload.h"

#include <stdlib.h>

static const struct {
    const char *label;
    unsigned flags;
} flags[] = {{"extents", DC_MALLOC_EXTENTS}, {"blocks", DC_MALLOC_BLOCKS}};

TEST_EACH(loaded_tree_is_edited_and_deleted, flags)
{
    cJSON *tree = cJSON_Parse("{\"name\":\"net\",\"\":\"\",\"layers\":[{\"w\":[1,2.5]},{},[],null],"
                              "\"old\":{\"a\":[true,\"b\"]}}");
    cJSON *copy = reload(DC_ROOT(cJSON, tree, 1), flags[_i].flags);
    ck_assert(cJSON_Compare(tree, copy, true));
    cJSON_Delete(tree);

    cJSON_DeleteItemFromObject(copy, "old");
    cJSON_SetValuestring(cJSON_GetObjectItem(copy, "name"), "a longer name");
    cJSON_AddItemToArray(cJSON_GetObjectItem(copy, "layers"), cJSON_CreateNumber(7));
    ck_assert_str_eq(defer(free, cJSON_PrintUnformatted(copy)),
                     "{\"name\":\"a longer name\",\"\":\"\","
                     "\"layers\":[{\"w\":[1,2.5]},{},[],null,7]}");
    cJSON_Delete(copy);
}
