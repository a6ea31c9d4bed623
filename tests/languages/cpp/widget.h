#ifndef WIDGET_H
#define WIDGET_H
#define SWAP(a, b) \
  exchange(a, b) /* decoy */ \
  ;

UI_BEGIN_NAMESPACE

class UI_EXPORT Widget : public QObject, protected virtual ui::Node<Widget> {
  Q_OBJECT
  Q_PROPERTY(int width READ width)

 public:
  UI_CONSTEXPR explicit Widget(Style style = {}) {}
  UI_INLINE ~Widget() {}
  UI_NODISCARD static int count() UI_NOEXCEPT { return 0; }
  template <typename T> UI_CONSTEXPR auto as() const -> T { return T(); }
  virtual Widget *parent() const = 0;
  MOCK_METHOD(void, paint, (const Canvas &), (override));
  UI_OPTION(visible, bool, true);

 public slots:
  void load() {
#ifdef _WIN32
    if (_dupenv_s(&home, &size, "USERPROFILE")) {
#else
    if (::getenv("HOME")) {
#endif
      qputenv("MODE", "decoy");
    }
    QProcessEnvironment::systemEnvironment().value("LANG");
    settings.value("decoy");
    SQLite::Statement rows(database, "SELECT * FROM widgets");
    statement->executeQuery("SELECT id "
                            "FROM widgets");
    work.exec_params("DELETE FROM widgets WHERE id = $1", id);
    work.exec("UPDATE widgets SET name = " + work.quote(name));
    sql << "INSERT INTO widgets VALUES (1)";
    std::cout << "SELECT decoy FROM widgets";
    sqlite3_prepare_v2(database, text.c_str(), -1, &statement, nullptr);
  }

 signals:
  void decoy();
};

struct Button : Widget {};
class Label final
    : public Widget {};

UI_END_NAMESPACE
#endif
