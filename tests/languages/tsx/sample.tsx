import { formatPrice as show } from "./money";

export const Badge = memo(({ text }: Props) => <b>{text}</b>);

export function Price<T>(props: Props) {
  return (
    <ui.Card decoy="decoy">
      decoy <decoy /> <Badge text={show(1)} />
    </ui.Card>
  );
}
