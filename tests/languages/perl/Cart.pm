package Shop::Cart;
use strict;
use parent -norequire, 'Shop::Base';
use base qw(Exporter Shop::Audited);
use List::Util qw(sum max);
use constant LIMIT => 10;
use constant { SMALL => 1, LARGE => 2 };
our $VERSION = '1.0';

# Makes a decoy() cart.
sub new {
    my ($class, %options) = @_;
    my $home = $ENV{CART_HOME} || $ENV{'HOME'};
    $ENV{MODE} = "decoy $home";
    return bless { decoy => $options{decoy} }, $class;
}

sub total {
    my $self = shift;
    $self->refresh(q(decoy), qq{decoy});
    Shop::Tax::levy(sum 1, 2);
    &round(\&total) if $self =~ /decoy/;
    print <<END;
decoy
END
}

=head1 decoy

=cut

package Shop::Line {
    sub DESTROY { s/decoy/decoy/ }
}
1;
