// gcc puts off instantiating templates until the end of a source, so a precompiled header holds
// none. With this plugin, `#pragma torchready instantiate` does that work at the header's end.
//
// It is compiled on the user's machine, which seldom has gcc's plugin headers, so it declares what
// it needs. A gcc in which any of these differs refuses to load it.

struct cpp_reader;
union tree_node;
using tree = tree_node *;
enum tree_code {};
template <class> struct default_hash_traits;
template <class, bool, class> class hash_set;
using Visitor = tree (*)(tree *, int *, void *);
using Seen = hash_set<tree, false, default_hash_traits<tree>>;

struct Trees {
    unsigned capacity;
    unsigned count;
    tree items[1];
};

extern int at_eof;
extern Trees *keyed_classes;
void c_register_pragma(const char *, const char *, void (*)(cpp_reader *));
void instantiate_pending_templates(int);
tree get_vtable_decl(tree, int);
bool decl_needed_p(tree);
tree ctor_for_folding(tree);
tree walk_tree_1(tree *, Visitor, void *, Seen *, tree (*)(tree *, int *, Visitor, void *, Seen *));
const char *get_tree_code_name(tree_code);
bool mark_used(tree, int);

static tree use_function(tree *node, int *, void *)
{
    auto code = static_cast<tree_code>(*reinterpret_cast<unsigned short *>(*node));
    if (__builtin_strcmp(get_tree_code_name(code), "function_decl") == 0)
        mark_used(*node, 0);
    return nullptr;
}

// As at the end of a source, the virtual functions of each class that is constructed count as used.
static void use_virtual_functions(tree type)
{
    tree table = get_vtable_decl(type, 0);
    at_eof = 1;
    tree entries = decl_needed_p(table) ? ctor_for_folding(table) : nullptr;
    at_eof = 0;
    walk_tree_1(&entries, use_function, nullptr, nullptr, nullptr);
}

// Each round can construct new classes. What is left is instantiated in each source, as usual.
static void instantiate(cpp_reader *)
{
    instantiate_pending_templates(0);
    for (int round = 0; round < 4; round++) {
        for (unsigned i = 0; keyed_classes && i < keyed_classes->count; i++)
            use_virtual_functions(keyed_classes->items[i]);
        instantiate_pending_templates(0);
    }
}

int plugin_is_GPL_compatible;

extern "C" int plugin_init(void *, void *)
{
    c_register_pragma("torchready", "instantiate", instantiate);
    return 0;
}
