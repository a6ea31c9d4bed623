autoload -Uz add-zsh-hook
typeset -g PROMPT_COLOR=blue
source ~/.aliases

# Draws the decoy prompt.
function draw-prompt() {
  local branch="$(git_branch)"
  print -P "decoy ${branch}"
}

git_branch() { git branch --show-current; }

precmd() { draw-prompt; }
add-zsh-hook chpwd draw-prompt

list_keys() {
  for key (${(k)widgets[(I)z*]}) { print ${${(z)key}[1]} }
}

after_zsh_syntax() {
  cat <<END
in_a_heredoc() {
END
}
