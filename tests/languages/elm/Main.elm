port module Main exposing (main)

import Html exposing (Html, text)
import Json.Decode as Decode
import Shop.Money exposing (..)


type Msg
    = Add Int
    | Reset


type alias Model =
    { count : Int }


port save : String -> Cmd msg


{-| Shows a decoy.
-}
view : Model -> Html Msg
view model =
    let
        label n =
            String.fromInt n ++ "decoy"
    in
    model.count |> label |> text


-- decoy
main =
    view { count = 'd' }
