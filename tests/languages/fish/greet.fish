source ~/.config/fish/colors.fish
set -gx EDITOR vim
set greeting hello

# Prints a decoy.
function greet --description 'decoy' -a name
    set -l shown (format-name $name)
    echo "decoy $shown" decoy
end

function fish_prompt
    greet you
end

function on_exit --on-event fish_exit
end
