# decoy
@x.y("decoy")
class A(b.B):
    def f(self,
          x):
        g(f"decoy {h('decoy')} decoy")
