// The half of the C++ driver that follows the student's code. It includes little and keeps to its
// own namespace, so that it clashes with no name of theirs.
#include <type_traits>
#include <utility>
#include <vector>

namespace grader_driver {

void dispatch(long long method);
long long take_integer();
double take_double();
const char *take_bytes(long long count);
void put(const char *json);
void show(bool value);
void show(long long value);
void show(double value);
void show(char value);
void show_text(const char *text, std::size_t size);
[[noreturn]] void missing(const char *what);

inline void show(int value) { show(static_cast<long long>(value)); }

// A template, because <string> is slow to compile and only some interfaces need it.
template <class Text, class = typename Text::traits_type> void show(const Text &text) { show_text(text.data(), text.size()); }

template <class Item> void show(const std::vector<Item> &items) {
    put("[");
    for (std::size_t i = 0; i < items.size(); i++) {
        if (i > 0) put(",");
        grader_driver::show(items[i]);
    }
    put("]");
}

template <class Type> struct IsVector : std::false_type {};
template <class Item> struct IsVector<std::vector<Item>> : std::true_type {};

template <class Type> __attribute__((noinline)) Type take() {
    if constexpr (std::is_same_v<Type, double>) {
        return take_double();
    } else if constexpr (std::is_arithmetic_v<Type>) {
        return static_cast<Type>(take_integer());
    } else if constexpr (IsVector<Type>::value) {
        Type items(take_integer());
        for (auto &&item : items) item = grader_driver::take<typename Type::value_type>();
        return items;
    } else {
        long long size = take_integer();
        return Type(take_bytes(size), size);
    }
}

// What a type becomes under the common `#define int long long`.
template <class Type> struct Wide { using type = Type; };
template <> struct Wide<int> { using type = long long; };
template <class Item> struct Wide<std::vector<Item>> { using type = std::vector<typename Wide<Item>::type>; };

template <class... Types> struct Takes {};

template <class Result, class Call, class... Taken> void make(Call call, Takes<>, Taken &...arguments) {
    if constexpr (std::is_void_v<Result>) {
        call(arguments...);
    } else {
        const Result &result = call(arguments...);
        grader_driver::show(result);
    }
}

template <class Result, class Call, class Next, class... Rest, class... Taken>
void make(Call call, Takes<Next, Rest...>, Taken &...arguments) {
    Next next = grader_driver::take<Next>();
    grader_driver::make<Result>(call, Takes<Rest...>{}, arguments..., next);
}

// `call` is generic, so a method that is not there fails its own cases instead of the build.
template <class Class, class Result, class... Parameters, class Call>
void call_if_present(Class *&instance, const char *lack, Call call) {
    using WideResult = typename Wide<Result>::type;
    auto bound = [&](auto &...arguments) -> decltype(auto) { return call(instance, arguments...); };
    if constexpr (std::is_invocable_r_v<WideResult, Call, Class *&, Parameters &...>) {
        grader_driver::make<WideResult>(bound, Takes<Parameters...>{});
    } else if constexpr (std::is_invocable_r_v<Result, Call, Class *&, Parameters &...>) {
        grader_driver::make<Result>(bound, Takes<Parameters...>{});
    } else if constexpr (std::is_invocable_r_v<WideResult, Call, Class *&, typename Wide<Parameters>::type &...>) {
        grader_driver::make<WideResult>(bound, Takes<typename Wide<Parameters>::type...>{});
    } else {
        missing(lack);
    }
}

struct Construct {
    template <class Class, class... Arguments>
    auto operator()(Class *&instance, Arguments &...arguments) const -> decltype(void(new Class(arguments...))) {
        // The old object must not count against the new one's memory.
        if constexpr (std::is_destructible_v<Class>) delete instance;
        instance = new Class(arguments...);
    }
};

}  // namespace grader_driver
